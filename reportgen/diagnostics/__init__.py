"""One module for each assumption. Each defines the `Diagnostic` records that families list."""
