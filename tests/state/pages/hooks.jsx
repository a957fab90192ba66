import { Component, memo, useEffect, useReducer, useRef, useState, useTransition } from "react";
import { createRoot } from "react-dom/client";
import { useWebMCP } from "usewebmcp";
import { tool } from "./tool.js";

const stars = {};

const Task = memo(function Task({ id }) {
  const [starred, setStarred] = useState(false);
  stars[id] = setStarred;
  return <li>{starred ? `${id} *` : id}</li>;
});

class Banner extends Component {
  state = { shown: 0 };
  componentDidMount() {
    tool("banner", () => this.setState({ shown: 1 }));
  }
  render() {
    return <header>Banner</header>;
  }
}

class Client {
  _cache = { calls: 0 };
}

function Tasks() {
  const renders = useRef(0);
  const [ids, remove] = useReducer((all, id) => all.filter((each) => each !== id), ["a", "b"]);
  const [count, setCount] = useState(0);
  const [, setElement] = useState(document.body);
  const [, setIcon] = useState(<b />);
  useState(() => new Client());
  useState(() => [new Client(), "changed"]);
  useState(() => crypto.randomUUID());
  useTransition();
  renders.current++;
  useEffect(() => void tool("remove", ({ id }) => remove(id)), []);
  useWebMCP({
    name: "count",
    description: "count",
    execute() {
      setCount(count + 1);
      setElement(document.head);
      setIcon(<i />);
      return "done";
    },
  });
  return (
    <main>
      <Banner />
      <ul>
        {ids.map((id) => (
          <Task key={id} id={id} />
        ))}
      </ul>
    </main>
  );
}

createRoot(document.getElementById("root")).render(<Tasks />);
tool("star", ({ id }) => stars[id](true));
