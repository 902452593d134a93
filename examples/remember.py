"""Write, search and boot from Python. Run it in a memory repo, or name one:

python examples/remember.py [REPO]
"""

import sys

from lume_git import Memory

memory = Memory(sys.argv[1] if sys.argv[1:] else None, session="example")

written = memory.write("Chose SQLite", "One file and no server, which suits a single machine.")
print(f"Wrote {written.id} to {written.path}")

memory.add_fact("The database is SQLite.", confidence="confirmed")

for hit in memory.search("why SQLite?").hits:
    print(f"Found {hit.id}: {hit.snippet}")

print(memory.boot(max_tokens=2000).text)  # For the next session's system prompt.
