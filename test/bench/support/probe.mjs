// Loaded into the server, which then logs what it has used whenever it is sent SIGUSR2.
process.on("SIGUSR2", () => {
  const { user, system } = process.cpuUsage();
  globalThis.gc?.();
  console.log(JSON.stringify({ message: "usage", cpu: (user + system) / 1000, ...process.memoryUsage() }));
});
