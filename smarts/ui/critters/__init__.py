"""The Critters workspace."""
