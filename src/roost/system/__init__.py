"""Small pieces of the operating system that several layers need."""
