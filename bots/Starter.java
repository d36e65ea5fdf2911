// A bot to copy, which plays every game. It needs nothing but a JDK, version 11 or newer.
//
//     trio-arena match battleships-classic "cmd:java bots/Starter.java" random
//
// It picks from `legal`, except in tic-tac-toe and Battleships, where it shows how to read a view.
// Stdout is for answers only. Log with System.err.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;

public class Starter {
    static final Map<String, int[]> FLEETS = Map.of(
            "battleships-p2p", new int[] {4, 3, 3, 2, 2, 2, 1, 1, 1, 1},
            "battleships-rooms", new int[] {5, 4, 4, 3, 3, 3, 2, 2, 2, 2},
            "battleships-classic", new int[] {5, 4, 3, 3, 2});
    static final int SIZE = 10;

    static String game;
    static Random dice;

    public static void main(String[] arguments) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            var message = (Map<?, ?>) new Json(line).read();
            var type = message.get("type");
            if (type.equals("start")) {
                game = (String) message.get("game");
                dice = new Random(whole(message.get("seed")));
            } else if (type.equals("place")) {
                System.out.println(place());
            } else if (type.equals("turn")) {
                System.out.println(move(message));
            }
        }
    }

    static String move(Map<?, ?> turn) {
        if (game.equals("tictactoe")) return mark((Map<?, ?>) turn.get("view"));
        if (FLEETS.containsKey(game)) return shoot((Map<?, ?>) turn.get("view"));
        return Json.write(choose((List<?>) turn.get("legal")));
    }

    /** Tic-tac-toe: take any free cell. */
    static String mark(Map<?, ?> view) {
        var board = (List<?>) view.get("board");
        var free = new ArrayList<int[]>();
        for (int r = 0; r < 3; r++) {
            for (int c = 0; c < 3; c++) {
                if (((List<?>) board.get(r)).get(c).equals("")) free.add(new int[] {r, c});
            }
        }
        int[] cell = choose(free);
        return "{\"line\":" + (cell[0] + 1) + ",\"column\":" + (cell[1] + 1) + "}";
    }

    /** Battleships: lay straight ships at random. Only the p2p rules forbid them to touch. */
    static String place() {
        int[] fleet = FLEETS.get(game);
        int gap = game.equals("battleships-p2p") ? 1 : 0;
        while (true) {
            var ships = new ArrayList<List<List<Integer>>>();
            // Then start again, as the last ship may have no room left.
            for (int tries = 0; tries < 200; tries++) {
                int length = fleet[ships.size()];
                int across = dice.nextInt(SIZE);
                int along = dice.nextInt(SIZE - length + 1);
                boolean upright = dice.nextBoolean();
                var ship = new ArrayList<List<Integer>>();
                for (int i = along; i < along + length; i++) {
                    ship.add(upright ? List.of(i, across) : List.of(across, i));
                }
                if (ships.stream().allMatch(other -> distance(ship, other) > gap)) ships.add(ship);
                if (ships.size() == fleet.length) return "{\"ships\":" + ships + "}";
            }
        }
    }

    /** Battleships: fire beside a hit if that is possible, and otherwise anywhere new. */
    static String shoot(Map<?, ?> view) {
        var results = new String[SIZE][SIZE];
        for (Object each : (List<?>) view.get("shots")) {
            var shot = (Map<?, ?>) each;
            results[whole(shot.get("row"))][whole(shot.get("column"))] = (String) shot.get("result");
        }
        var free = new ArrayList<int[]>();
        var near = new ArrayList<int[]>();
        for (int r = 0; r < SIZE; r++) {
            for (int c = 0; c < SIZE; c++) {
                if (results[r][c] != null) continue;
                free.add(new int[] {r, c});
                if (isHit(results, r - 1, c) || isHit(results, r + 1, c)
                        || isHit(results, r, c - 1) || isHit(results, r, c + 1)) {
                    near.add(new int[] {r, c});
                }
            }
        }
        int[] cell = choose(near.isEmpty() ? free : near);
        return "{\"row\":" + cell[0] + ",\"column\":" + cell[1] + "}";
    }

    static boolean isHit(String[][] results, int r, int c) {
        return r >= 0 && r < SIZE && c >= 0 && c < SIZE && "hit".equals(results[r][c]);
    }

    /** How far apart two ships are: 0 if they overlap, and 1 if they touch. */
    static int distance(List<List<Integer>> one, List<List<Integer>> other) {
        int least = SIZE;
        for (var a : one) {
            for (var b : other) {
                int apart = Math.max(Math.abs(a.get(0) - b.get(0)), Math.abs(a.get(1) - b.get(1)));
                least = Math.min(least, apart);
            }
        }
        return least;
    }

    static <T> T choose(List<T> items) {
        return items.get(dice.nextInt(items.size()));
    }

    static int whole(Object number) {
        return (int) ((Number) number).doubleValue();
    }

    /** Reads well-formed JSON as Map, List, String, BigDecimal, Boolean or null, and writes it. */
    static class Json {
        final String text;
        int at;

        Json(String text) {
            this.text = text;
        }

        static String write(Object value) {
            if (value instanceof Map) {
                var fields = new StringJoiner(",", "{", "}");
                ((Map<?, ?>) value).forEach((key, each) -> fields.add(write(key) + ":" + write(each)));
                return fields.toString();
            }
            if (value instanceof List) {
                var items = new StringJoiner(",", "[", "]");
                ((List<?>) value).forEach(each -> items.add(write(each)));
                return items.toString();
            }
            if (!(value instanceof String)) return String.valueOf(value);
            var text = new StringBuilder("\"");
            for (char c : ((String) value).toCharArray()) {
                boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
                text.append(plain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
            }
            return text + "\"";
        }

        Object read() {
            if (take('"')) return string();
            if (take('[')) {
                var items = new ArrayList<Object>();
                for (; !take(']'); take(',')) items.add(read());
                return items;
            }
            if (take('{')) {
                var fields = new HashMap<Object, Object>();
                for (; !take('}'); take(',')) {
                    Object key = read();
                    take(':');
                    fields.put(key, read());
                }
                return fields;
            }
            int start = at;
            while (",]}".indexOf(text.charAt(at)) < 0) at++;
            String word = text.substring(start, at).trim();
            if (word.equals("null")) return null;
            if (word.equals("true") || word.equals("false")) return Boolean.valueOf(word);
            return new BigDecimal(word);
        }

        String string() {
            var result = new StringBuilder();
            for (char c; (c = text.charAt(at++)) != '"'; result.append(c)) {
                if (c != '\\') continue;
                c = text.charAt(at++);
                int escape = "bfnrt".indexOf(c);
                if (escape >= 0) {
                    c = "\b\f\n\r\t".charAt(escape);
                } else if (c == 'u') {
                    c = (char) Integer.parseInt(text.substring(at, at + 4), 16);
                    at += 4;
                }
            }
            return result.toString();
        }

        boolean take(char wanted) {
            while (Character.isWhitespace(text.charAt(at))) at++;
            if (text.charAt(at) != wanted) return false;
            at++;
            return true;
        }
    }
}
