"""`mcreport init`: a first study file, from what the data hold."""
