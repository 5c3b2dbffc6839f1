"""The class folder and what goes in and out of it."""
