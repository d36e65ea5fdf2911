package course.ships;

import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.function.IntFunction;

/** A p2p player in Java. Tests put switches for faults into ON. */
public class Ships {
    static final List<String> ON = List.of("".split(" "));
    static final String MISS = ON.contains("pudlo") ? "pudlo" : "pudło";
    static final String HIT = "trafiony", SUNK = "trafiony zatopiony", LAST = "ostatni zatopiony";
    static final Set<Integer> ships = new HashSet<>(), incoming = new HashSet<>();
    static final Set<Integer> hits = new HashSet<>(), known = new HashSet<>();
    static BufferedReader in;
    static PrintStream out;
    static String last;
    static int aim = -1;

    static List<Integer> around(int cell, boolean corners) {
        List<Integer> near = new ArrayList<>();
        for (int other = 0; other < 100; other++) {
            int down = Math.abs(other / 10 - cell / 10), right = Math.abs(other % 10 - cell % 10);
            if (corners ? Math.max(down, right) == 1 : down + right == 1) near.add(other);
        }
        return near;
    }

    static List<Integer> shipAt(int cell, Set<Integer> cells) {
        List<Integer> ship = new ArrayList<>(List.of(cell));
        for (int at = 0; at < ship.size(); at++)
            for (int other : around(ship.get(at), false))
                if (cells.contains(other) && !ship.contains(other)) ship.add(other);
        return ship;
    }

    static void show(IntFunction<Character> mark) {
        StringBuilder rows = new StringBuilder();
        for (int cell = 0; cell < 100; cell++) rows.append(mark.apply(cell)).append(cell % 10 == 9 ? "\n" : "");
        System.out.print(rows);
    }

    static void showOwn() {
        show(cell -> ".#~@".charAt((ships.contains(cell) ? 1 : 0) + (incoming.contains(cell) ? 2 : 0)));
    }

    static void send(String text) {
        System.out.println("> " + (last = text));
        out.print(text + "\n");
    }

    static void shoot(String word) {
        aim++;
        send(word + ";" + (char) ('A' + aim % 10) + (aim / 10 + 1));
    }

    static String[] receive() throws IOException {
        for (int failures = 0; failures < 4; failures++) {
            if (failures > 0 && last != null) send(last);
            try {
                String line = in.readLine();
                if (line == null) break;
                System.out.println("< " + line);
                if (line.matches(LAST + "|(start|" + MISS + "|" + HIT + "|" + SUNK + ");[A-J]([1-9]|10)"))
                    return line.split(";");
            } catch (SocketTimeoutException silence) {
                continue;
            }
        }
        throw new IOException("no answer");
    }

    static boolean play() throws IOException {
        while (true) {
            String[] message = receive();
            if (aim >= 0) known.add(aim);
            if (aim >= 0 && !message[0].equals(MISS)) hits.add(aim);
            if (message[0].equals(LAST)) return true;
            if (message[0].equals(SUNK)) for (int part : shipAt(aim, hits)) known.addAll(around(part, true));
            int cell = message[1].charAt(0) - 'A' + 10 * (Integer.parseInt(message[1].substring(1)) - 1);
            incoming.add(cell);
            if (incoming.containsAll(ships)) {
                send(LAST);
                return false;
            }
            boolean sunk = incoming.containsAll(shipAt(cell, ships)) && !ON.contains("never-sinks");
            shoot(!ships.contains(cell) ? MISS : sunk ? SUNK : HIT);
        }
    }

    public static void main(String[] args) throws IOException {
        Map<String, String> flags = new HashMap<>();
        for (int at = 0; at + 1 < args.length; at += 2) flags.put(args[at], args[at + 1]);
        String map = Files.readString(Path.of(flags.get("-map"))).replace("\n", "");
        for (int cell = 0; cell < 100; cell++) if (map.charAt(cell) == '#') ships.add(cell);
        showOwn();
        int port = Integer.parseInt(flags.get("-port"));
        boolean client = flags.get("-mode").equals("client");
        String host = client && ON.contains("needs-host") ? flags.get("-host").trim() : "127.0.0.1";
        Socket socket = client ? new Socket(host, port) : new ServerSocket(port, 1, InetAddress.getByName(host)).accept();
        socket.setSoTimeout(1000);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
        out = new PrintStream(socket.getOutputStream(), true, StandardCharsets.UTF_8);
        if (client) shoot("start");
        try {
            boolean won = play();
            System.out.println(won ? "Wygrana" : "Przegrana");
            show(cell -> hits.contains(cell) ? '#' : won || known.contains(cell) ? '.' : '?');
            System.out.println();
            showOwn();
        } catch (IOException error) {
            System.out.println("Błąd komunikacji");
        }
    }
}
