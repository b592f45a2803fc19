"""Writers: one module per output format, listed in `registry`. Only writers escape text."""
