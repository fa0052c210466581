"""Reading and writing files, independently of any task."""
