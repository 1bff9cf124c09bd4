"""Print what an audit log of level RequestResponse says happened, as in a recording's facts.json."""

import argparse
from pathlib import Path

from recorder.facts.summary import FURTHER_FACTS, facts_text


def main() -> None:
    parser = argparse.ArgumentParser(prog="summarize", description=__doc__)
    parser.add_argument("log", type=Path, help="a recording's audit.log.gz")
    parser.add_argument("scenario", nargs="?", choices=FURTHER_FACTS, help="add this scenario's own facts")
    args = parser.parse_args()
    try:
        print(facts_text(args.log, args.scenario or ""), end="")
    except OSError as error:
        parser.exit(2, f"summarize: {error}; give the audit.log.gz in a recording's folder\n")


if __name__ == "__main__":
    main()
