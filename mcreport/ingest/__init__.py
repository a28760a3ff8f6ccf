"""Reading a user's files into paired results or an experiment's entries, with every row accounted for."""
