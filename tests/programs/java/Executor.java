import java.time.LocalTime;
import java.util.Scanner;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts ticks of 300 ms on an executor, which also answers each line after 750 ms. */
public class Executor {
    public static void main(String[] arguments) throws Exception {
        var executor = Executors.newScheduledThreadPool(2);
        var ticks = new AtomicInteger();
        executor.scheduleAtFixedRate(ticks::incrementAndGet, 300, 300, TimeUnit.MILLISECONDS);
        var lines = new Scanner(System.in);
        for (System.out.print("> "); lines.hasNextLine(); System.out.print("> ")) {
            String line = lines.nextLine();
            var answer = executor.schedule(() -> line + " at " + LocalTime.now(), 750, TimeUnit.MILLISECONDS);
            System.out.printf("%s, after %d ticks; %.4f%n", answer.get(), ticks.get(), Math.random());
        }
        executor.shutdownNow();
    }
}
