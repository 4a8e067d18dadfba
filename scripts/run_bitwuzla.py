"""Answers SMT-LIB commands, one to a line, with Bitwuzla, which PyPI ships as a module only.

This file is compiled into gcnsat as the default solver of `gcnsat rules prove`.
"""

import signal
import sys

import bitwuzla  # type: ignore[import-not-found]


def new_parser() -> bitwuzla.Parser:
    return bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options())


def main() -> None:
    # Python's own handler would wait for the query to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parser = new_parser()
    for line in sys.stdin:
        if line.strip() == "(reset)":
            parser = new_parser()
        else:
            parser.parse(line, parse_file=False)


if __name__ == "__main__":
    main()
