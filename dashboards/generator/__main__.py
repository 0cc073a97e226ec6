"""`python -m dashboards.generator [FOLDER]` writes the JSON, by default where it is committed."""

import json
import sys
from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from . import comparison, cortex_m4, lab_health, nightly, rules


def main(folder: Path) -> None:
    documents = {
        "json/comparison.json": comparison.build(),
        "json/cortex-m4.json": cortex_m4.build(),
        "json/nightly.json": nightly.build(),
        "json/lab-health.json": lab_health.build(),
        "provisioning/alerting/mpcbench.json": rules.build(),
    }
    for name, document in documents.items():
        text = json.dumps(document, cls=JSONEncoder, indent=2, sort_keys=True, ensure_ascii=False)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n", encoding="utf-8")


main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1])
