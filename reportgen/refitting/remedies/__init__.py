"""Config changes that may resolve a flagged diagnostic, each refitted before it is recommended."""
