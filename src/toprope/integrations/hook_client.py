"""The script that installed hooks run: `python -I -S hook_client.py AGENT`. They hold its path, so it cannot move.

Python compiles a script at every start but caches a module, so the work is in `hooks/client.py`.
"""

import os
import sys

if __name__ == "__main__":
    # Imported by itself, so that it can still refuse, or honour a pause, when the rest of the package is broken.
    sys.path.append(os.path.join(os.path.dirname(os.path.dirname(__file__)), "hooks"))
    try:
        client = __import__("client")
    except Exception as error:
        print(f"Toprope could not start, so this is stopped: {error}. The user can reinstall it.", file=sys.stderr)
        sys.exit(2)
    sys.path.pop()
    os._exit(client.main(sys.argv[1:]))
