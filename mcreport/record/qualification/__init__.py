"""Installation and operational qualification: reference cases, and the report on running them."""
