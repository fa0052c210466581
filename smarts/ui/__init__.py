"""The window. This is the only part of SMARTS that imports Qt."""
