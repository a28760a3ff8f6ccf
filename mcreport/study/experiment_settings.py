"""An experiment's section of the study file, such as `[precision]`."""

from mcreport.study.data_settings import DataSettings


class ExperimentData(DataSettings):
    """Where the results are, and how they are read."""
