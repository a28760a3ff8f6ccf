"""The kinds of study, a package each, and the types that they share."""
