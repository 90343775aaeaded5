import { render } from "preact";
import { App } from "./App";
import { snapshot } from "./snapshot/manifest";
import { SnapshotApp, openSnapshot } from "./snapshot/SnapshotApp";
import "./style/main.css";

if (snapshot) await openSnapshot(snapshot);
render(snapshot ? <SnapshotApp manifest={snapshot} /> : <App />, document.body);
