import json
import tomllib

import pytest
from jsonschema import Draft202012Validator, ValidationError

import mcreport
from docs.schemas.make_schemas import results_schema, study_schema
from tests.studies import EXAMPLES, ROOT


def published(name):
    return json.loads((ROOT / "docs" / "schemas" / f"{name}.schema.json").read_bytes())


def test_the_published_schemas_are_current():
    """If not, run docs/schemas/make_schemas.py."""
    assert (published("results"), published("study")) == (results_schema(), study_schema())


@pytest.mark.parametrize(
    "study_file", sorted(EXAMPLES.glob("*/study.toml")), ids=lambda path: path.parent.name
)
def test_the_examples_follow_the_schemas(study_file):
    study = json.loads(json.dumps(tomllib.loads(study_file.read_text("utf-8")), default=str))
    results = mcreport.analyse(study_file).to_dict()
    for name, document, spoilt in (("study", study, {"titel": ""}), ("results", results, {"analytes": [{}]})):
        validator = Draft202012Validator(published(name))
        validator.validate(document)
        with pytest.raises(ValidationError):
            validator.validate(document | spoilt)
