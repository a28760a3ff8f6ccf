"""The experiments of a verification, a package each. `mcreport/registry.py` lists them."""
