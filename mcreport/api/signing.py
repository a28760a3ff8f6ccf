"""`mcreport.sign`: a verified report, signed in place."""
