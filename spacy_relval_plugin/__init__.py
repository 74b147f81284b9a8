"""What spaCy imports through entry points whenever it starts.

It stands apart from `spacy_relval`, whose import registers Doc extensions, so that a program which
uses none of our components is left as it was.
"""
