__version__ = "0.2.0"
# Of a record's files. `record/migrations.py` brings each earlier format to this one.
FORMAT_VERSION = 2
