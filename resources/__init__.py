"""Files that ship with SMARTS."""
