// A daemon thread reads into a queue. The argument is how many milliseconds each answer takes.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

public class ReaderThread {
    public static void main(String[] args) throws InterruptedException {
        BlockingQueue<String> lines = new LinkedBlockingQueue<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Thread reader = new Thread(() -> input.lines().forEach(lines::add));
        reader.setDaemon(true);
        reader.start();
        for (int turn = 0; turn < 3; turn++) {
            System.out.print("> ");
            String line = lines.take();
            Thread.sleep(Long.parseLong(args[0]));
            System.out.println("got " + line);
        }
    }
}
