import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/components.css";
import { render } from "preact";
import { App } from "./app/app.js";

render(<App />, document.body.appendChild(document.createElement("div")));
