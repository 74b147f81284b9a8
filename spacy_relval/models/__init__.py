"""The registered architectures. They know no component, command or corpus format."""
