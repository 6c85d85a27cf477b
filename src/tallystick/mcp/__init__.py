"""The Model Context Protocol: serving our tools, and using those of other servers."""
