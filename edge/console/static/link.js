// The page's line to the service, which sends the whole board at least twice a second.

const SILENT_MS = 2500;
const OPENING_MS = 8000; // a slow network may need longer to connect than a silence lasts
const RETRY_MS = 1000;

/** Calls `onBoard` with each board, and `onSilence` whenever the line is dead. It never gives up. */
export function listen(onBoard, onSilence) {
  const address = new URL("api/board", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  let watchdog = setTimeout(drop, OPENING_MS);
  function drop() {
    clearTimeout(watchdog);
    socket.onmessage = socket.onclose = null; // what a stalled line brings later is old
    socket.close();
    setTimeout(listen, RETRY_MS, onBoard, onSilence);
    onSilence();
  }
  socket.onclose = drop;
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(drop, SILENT_MS);
    onBoard(JSON.parse(data));
  };
}
