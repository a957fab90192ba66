"""Sound JSON as YAML's nodes, which know their lines.

YAML's own parser is slow, and refuses or alters some JSON: a long key, a colon on the next line, U+2028.
"""

import json
import re

from ruamel.yaml.error import StreamMark
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s",:\[\]{}]+|[\[\]{}]|\r\n?|\n')
_TAG = "tag:yaml.org,2002:json"


def compose_json(text: str) -> Node:
    """Parses JSON into nodes, and raises what `json.loads` does."""
    json.loads(text)
    line, mark = 0, StreamMark("", 0, 0, 0)
    open_nodes: list[Node] = [SequenceNode(_TAG, [])]
    for token in _TOKEN.findall(text):
        if token.isspace():
            line += 1
            mark = StreamMark("", 0, line, 0)
        elif token in ("]", "}"):
            closed = open_nodes.pop()
            if token == "}":
                closed.value = list(zip(closed.value[::2], closed.value[1::2], strict=True))
        elif token in ("[", "{"):
            node = (SequenceNode if token == "[" else MappingNode)(_TAG, [], mark)
            open_nodes[-1].value.append(node)
            open_nodes.append(node)
        else:
            value, style = (json.loads(token), '"') if token[0] == '"' else (token, None)
            open_nodes[-1].value.append(ScalarNode(_TAG, value, mark, style=style))
    root: Node = open_nodes[0].value[0]
    return root
