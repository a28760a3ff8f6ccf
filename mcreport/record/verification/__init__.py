"""The checks behind `mcreport verify`. A record is untrusted: nothing in it is run or followed."""
