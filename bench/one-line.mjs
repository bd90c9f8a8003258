// The least that an Ink program can do. The UI's first frame is compared with it.
import { render, Text } from "ink";
import { createElement } from "react";

render(createElement(Text, null, "One line of Ink"));
// It stays, as the UI does, until its terminal is closed.
process.stdin.resume();
