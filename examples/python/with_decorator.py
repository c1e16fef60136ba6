from shop import PROMPT, TOOLS, TURNS

import ahc

tools = {tool.__name__: ahc.guard(tool) for tool in TOOLS}

with ahc.Client().open(PROMPT):
    for [(name, args)] in TURNS:
        try:
            tools[name](**args)
        except ahc.CallStopped as stopped:
            print(f"stopped: {stopped.check.verdict}")
