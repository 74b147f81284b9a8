"""Stand-ins for characters that a file format or a terminal would not take as text."""

# Unicode has a picture for each C0 control and for DEL: U+0007 becomes ␇.
_PICTURES = {code: 0x2400 + code for code in range(0x20)} | {0x7F: 0x2421}
_NOT_CHARACTERS = dict.fromkeys([0xFFFE, 0xFFFF], 0xFFFD)
_XML = {code: picture for code, picture in _PICTURES.items() if chr(code) not in "\t\n"}
_XML |= _NOT_CHARACTERS
_LINE = _PICTURES | dict.fromkeys([*range(0x80, 0xA0), 0x2028, 0x2029], 0xFFFD)


def for_xml(text: str) -> str:
    """XML 1.0 can't hold most control characters, even as references."""
    return text.translate(_XML)


def on_one_line(text: str) -> str:
    return text.translate(_LINE)


def for_spreadsheet(text: str) -> str:
    """A leading apostrophe keeps a cell from being run as a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return "'" * is_formula + text.translate(_XML)
