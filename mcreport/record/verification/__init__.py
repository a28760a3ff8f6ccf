"""Three questions of a record: is it intact, does it reproduce, and what would today's rules say?"""
