"""The statistical methods, one to a file."""
