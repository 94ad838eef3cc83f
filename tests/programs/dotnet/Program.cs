// Waits on timers and in the thread pool for each key, and shows the time and a random number.
using System.Diagnostics;

Stopwatch watch = Stopwatch.StartNew();
await Task.Delay(500);
Console.WriteLine($"ready after {watch.ElapsedMilliseconds} ms");
while (Console.ReadKey(intercept: true).KeyChar != 'q')
{
    watch.Restart();
    await Task.WhenAll(Enumerable.Range(1, 4).Select(quarters => Task.Run(() => Task.Delay(250 * quarters))));
    GC.Collect();
    Console.WriteLine($"{DateTime.UtcNow:T}, took {watch.ElapsedMilliseconds} ms, id {Guid.NewGuid().ToString()[..8]}");
}
