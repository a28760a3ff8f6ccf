"""The program that `typst_process` runs. It imports nothing of mcreport, so that it starts at once.

It reads its request as JSON from the standard input, and writes a line of JSON followed by any PDF.
"""

import json
import os
import sys


def main() -> None:
    request = json.load(sys.stdin)
    sys.path[:] = request["python_path"]
    import typst

    reply, pdf = {}, b""
    try:
        compiler = typst.Compiler(
            request["file"],
            root=request["root"],
            font_paths=request["fonts"],
            ignore_system_fonts=not request["system_fonts"],
        )
        if request["query"]:
            reply["answer"] = json.loads(compiler.eval(request["query"]))
        if request["timestamp"] is not None:
            compiled = compiler.compile(pdf_standards="a-3b", timestamp=request["timestamp"])
            assert isinstance(compiled, bytes)
            pdf = compiled
    except typst.TypstError as error:
        reply["error"] = error.message
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n" + pdf)
    sys.stdout.buffer.flush()
    # Freeing the laid-out document piece by piece would only delay the caller.
    os._exit(0)


if __name__ == "__main__":
    main()
