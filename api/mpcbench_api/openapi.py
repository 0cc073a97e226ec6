"""`python -m mpcbench_api.openapi` prints the OpenAPI document, with no database."""

import json
import sys

from mpcbench_api.app import create_app
from mpcbench_api.settings import Settings

if __name__ == "__main__":
    sys.stdout.write(json.dumps(create_app(Settings()).openapi(), indent=2) + "\n")
