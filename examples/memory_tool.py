"""Give Claude a lume repo as its memory. It needs ANTHROPIC_API_KEY, and is run in that repo:

python examples/memory_tool.py "Remember that we deploy on Tuesdays."
"""

import sys

from anthropic import Anthropic

from lume_git import Memory
from lume_git.agents.memory_tool import LumeMemoryTool

reply = (
    Anthropic()
    .beta.messages.tool_runner(
        model="claude-sonnet-5-6",
        max_tokens=8000,
        tools=[LumeMemoryTool(Memory(session="example"))],
        messages=[{"role": "user", "content": " ".join(sys.argv[1:]) or "What do you remember?"}],
    )
    .until_done()
)
print("".join(block.text for block in reply.content if block.type == "text"))
