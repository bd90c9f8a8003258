export { LiveState as World } from "./live-state.js";
