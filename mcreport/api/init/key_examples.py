"""A kind's keys for an analyte, as commented lines of a study file."""

from pydantic import BaseModel

from mcreport.study.writer import literal


def example_lines(keys: type[BaseModel]) -> dict[str, str]:
    """A commented line for each key that has an example. Each is valid once its # is removed."""
    return {
        name: f"# {name} = {literal(field.examples[0])}  # {field.description}"
        for name, field in keys.model_fields.items()
        if field.examples
    }
