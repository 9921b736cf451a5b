// Loaded into the server, which then logs its memory after a collection whenever it is sent SIGUSR2.
process.on("SIGUSR2", () => {
  globalThis.gc();
  console.log(JSON.stringify({ message: "memory", ...process.memoryUsage() }));
});
