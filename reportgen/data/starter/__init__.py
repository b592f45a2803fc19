"""What `reportgen init` recognises in a table, and the config that it writes."""
