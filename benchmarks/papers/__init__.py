"""The protocols of the two published methods."""
