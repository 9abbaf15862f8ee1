package proofmillreplay;

import java.io.*;
import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.Pattern;

/** Records the calls of watched methods, and makes the plan's calls from inside them. It needs only Java 7. */
@SuppressWarnings({"all", "unchecked", "rawtypes", "deprecation", "serial"})
public final class ProofmillCalls {
  private static final int MAX_STEPS = 100000, MAX_ITEMS = 50, MAX_DEPTH = 5, MAX_TEXT = 10000;
  /** A large call counts as up to ten. */
  private static final int MAX_CALLS = 3000;
  /** Where a result starts, so that more of a tree is compared. */
  private static final int RESULT_DEPTH = -9;
  private static final Pattern REFLECTION = Pattern.compile("(sun|jdk\\.internal)\\.reflect\\.");
  private static final Pattern RUNNERS = Pattern.compile("(java|jdk|sun|com\\.sun|junit|org\\.(junit|testng|gradle|apache\\.maven\\.surefire))\\.");
  private static final char[] DIGITS = "0123456789abcdef".toCharArray();
  private static final List<String> SCALARS = Arrays.asList("Integer", "Long", "Short", "Byte", "Double", "Float", "Boolean", "Character", "String");
  private static final Pattern IDENTITY = Pattern.compile("@\\p{XDigit}+");
  private static final Map<Class<?>, Type> KNOWN = new HashMap<>();
  private static final Map<String, List<String[]>> INPUTS = new HashMap<>();
  private static final Map<String, Long> TOTALS = new HashMap<>();
  private static final Map<String, Class<?>> TYPES = new HashMap<>();
  private static final Set<Integer> PATH = new TreeSet<>();
  private static final java.util.concurrent.locks.ReentrantLock BUSY = new java.util.concurrent.locks.ReentrantLock();
  private static OutputStream log;
  private static long allowed;
  private static boolean onlyRecords;
  private static int steps, last;

  private static final class Stuck extends Error {}

  /** What reflection says of a class, which is too slow to ask for each value. */
  private static final class Type {
    final String name;
    final boolean isStandard;
    List<Field> fields;

    Type(Class<?> type) {
      isStandard = type.getName().matches("(java|javax|jdk|sun)\\..*");
      String own = type.getSimpleName().replaceAll("[/$].*", "");
      // Most of the library's collections are built again as the usual one of their kind.
      Class<?> kind = Map.class.isAssignableFrom(type) ? Map.class : Set.class.isAssignableFrom(type) ? Set.class : List.class;
      name = isStandard && kind.isAssignableFrom(type) && !own.matches("Tree.*|LinkedList|Hash(Map|Set)") ? kind.getSimpleName() : own;
    }

    static Type of(Class<?> type) {
      if (!KNOWN.containsKey(type)) KNOWN.put(type, new Type(type));
      return KNOWN.get(type);
    }
  }

  private final List<Object> objects = new ArrayList<>();
  private final Map<Object, Object> copies = new IdentityHashMap<>();
  /** Going round a cycle would leave no room for the rest. */
  private final Map<Object, Object> opened = new IdentityHashMap<>();
  private int room = 600;

  public static void step(int statement) {
    if (!BUSY.isHeldByCurrentThread()) return;
    PATH.add(last = statement);
    if (++steps > MAX_STEPS) throw new Stuck();
  }

  /** The marker is an object of a class that was written in the method or constructor. The values start with its receiver, if it has one. */
  public static void enter(int number, Object marker, Object[] values) {
    if (BUSY.isHeldByCurrentThread() || !BUSY.tryLock()) return;
    try {
      if (log == null) readPlan();
      if (!onlyRecords && add("left " + number, 0) == 0 || add("calls " + number, 1) > MAX_CALLS) return;
      steps = 0;
      ProofmillCalls seed = new ProofmillCalls();
      StackTraceElement test = runningTest();
      String written = seed.encodeAll(values), shape = test == null ? "" : hex(test.getClassName() + "." + test.getMethodName()) + "-";
      add("calls " + number, Math.min(9, written.length() / 200));
      for (Object object : seed.objects) shape += hex(Type.of(object.getClass()).name) + "-";
      String anchor = shape + "#" + add(number + " " + shape, 1);
      write("seed", number, "", test == null ? "" : test.getMethodName(), anchor, written);
      for (String key : new String[] {"*", anchor}) {
        List<String[]> inputs = INPUTS.remove(number + " " + key);
        if (inputs != null) seed.makeAll(number, marker.getClass(), inputs);
      }
    } catch (Throwable e) {
      // An argument cannot be looked at, and the test must go on.
    } finally {
      BUSY.unlock();
    }
  }

  /** The outermost method that was called by reflection and is no part of a test runner, or else null. */
  private static StackTraceElement runningTest() {
    StackTraceElement[] frames = new Throwable().getStackTrace();
    for (int i = frames.length - 2; i >= 0; i--) {
      boolean isReflected = REFLECTION.matcher(frames[i + 1].getClassName()).lookingAt();
      if (isReflected && !RUNNERS.matcher(frames[i].getClassName()).lookingAt()) return frames[i];
    }
    return null;
  }

  private static void readPlan() throws IOException {
    log = new FileOutputStream("@proofmill-log@", true);
    List<String> lines = java.nio.file.Files.readAllLines(new File("@proofmill-plan@").toPath(), StandardCharsets.UTF_8);
    allowed = Long.parseLong(lines.get(0)) * 1000000;
    for (String line : lines.subList(1, lines.size())) {
      String[] fields = line.split("\t");
      if (!INPUTS.containsKey(fields[0])) INPUTS.put(fields[0], new ArrayList<String[]>());
      INPUTS.get(fields[0]).add(fields);
      add("left " + fields[0].split(" ")[0], 1);
    }
    onlyRecords = INPUTS.isEmpty();
  }

  private static long add(String key, long amount) {
    long total = amount + (TOTALS.containsKey(key) ? TOTALS.get(key) : 0);
    TOTALS.put(key, total);
    return total;
  }

  private static String join(String separator, Collection<?> parts) {
    StringBuilder line = new StringBuilder();
    for (Object part : parts) line.append(separator).append(part);
    return line.substring(Math.min(1, line.length()));
  }

  private static void write(Object... fields) {
    try {
      log.write((join("\t", Arrays.asList(fields)) + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private void makeAll(int number, Class<?> marker, List<String[]> inputs) {
    add("left " + number, -inputs.size());
    AccessibleObject callee = marker.getEnclosingMethod() != null ? marker.getEnclosingMethod() : marker.getEnclosingConstructor();
    callee.setAccessible(true);
    Timer watchdog = new Timer(true);
    for (final String[] input : inputs) {
      long started = System.nanoTime();
      TimerTask stop = new TimerTask() {
        @Override
        public void run() {
          write("stuck", input[1]);
          Runtime.getRuntime().halt(1);
        }
      };
      write("start", input[1]);
      watchdog.schedule(stop, 3000);
      try {
        steps = 0;
        copies.clear();
        make(callee, input[1], ((List<?>) decode(Arrays.asList(input[2].split(" ")).iterator(), false)).toArray());
      } catch (Throwable e) {
        write("unmade", input[1]);
      }
      stop.cancel();
      if (add("time " + number, System.nanoTime() - started) > allowed) break;
    }
    watchdog.cancel();
  }

  private static Object call(AccessibleObject callee, Object[] values) throws Exception {
    if (callee instanceof Constructor) return ((Constructor<?>) callee).newInstance(values);
    Method method = (Method) callee;
    int first = Modifier.isStatic(method.getModifiers()) ? 0 : 1;
    return method.invoke(first == 0 ? null : values[0], Arrays.copyOfRange(values, first, values.length));
  }

  private static void make(AccessibleObject callee, String input, Object[] values) throws Exception {
    String before = new ProofmillCalls().encodeAll(values), ending = "returned";
    PATH.clear();
    steps = 0;
    last = -1;
    Object result;
    try {
      result = call(callee, values);
    } catch (InvocationTargetException e) {
      result = e.getCause();
      ending = result instanceof Stuck ? "hung" : "threw";
    }
    String trace = steps + "\t" + last + "\t" + join(",", PATH);
    steps = 0;
    String outcome = ending.equals("returned") ? new ProofmillCalls().encode(result, RESULT_DEPTH, false)
        : word('e', result.getClass().getSimpleName(), Objects.toString(((Throwable) result).getMessage(), ""));
    write(ending, input, trace, before, outcome, new ProofmillCalls().encodeAll(values));
  }

  private static String hex(String text) {
    StringBuilder digits = new StringBuilder(2 * text.length());
    for (byte b : text.getBytes(StandardCharsets.UTF_8)) digits.append(DIGITS[b >> 4 & 15]).append(DIGITS[b & 15]);
    return digits.toString();
  }

  private static String unhex(String digits) {
    byte[] bytes = new byte[digits.length() / 2];
    for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) Integer.parseInt(digits.substring(2 * i, 2 * i + 2), 16);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  private static String word(char kind, String type, String text, String... items) {
    StringBuilder words = new StringBuilder().append(kind).append(hex(type)).append('.').append(hex(text)).append('.').append(items.length);
    for (String item : items) words.append(' ').append(item);
    return words.toString();
  }

  private String encodeAll(Object[] values) throws Exception {
    return word('l', "List", "", encodeEach(Arrays.asList(values), 0, false));
  }

  private String[] encodeEach(List<?> values, int depth, boolean described) throws Exception {
    String[] items = new String[values.size()];
    for (int i = 0; i < items.length; i++) items[i] = encode(values.get(i), depth + 1, described);
    return items;
  }

  private static boolean isStandard(Class<?> type) {
    return Type.of(type).isStandard;
  }

  /** Gives what an array or one of the library's collections holds, or else null. */
  private static List<Object> partsOf(Object value) {
    List<Object> parts = new ArrayList<>();
    if (value.getClass().isArray()) {
      for (int i = 0; i < Array.getLength(value); i++) parts.add(Array.get(value, i));
    } else if (isStandard(value.getClass()) && (value instanceof List || value instanceof Set)) {
      parts.addAll((Collection<?>) value);
    } else if (isStandard(value.getClass()) && value instanceof Map) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) Collections.addAll(parts, entry.getKey(), entry.getValue());
    } else {
      return null;
    }
    return parts;
  }

  private static List<Field> fieldsOf(Class<?> type) {
    Type known = Type.of(type);
    if (known.fields != null) return known.fields;
    List<Field> fields = new ArrayList<>();
    for (; !isStandard(type); type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())) continue;
        field.setAccessible(true);
        fields.add(field);
      }
    }
    return known.fields = fields;
  }

  private String encode(Object value, int depth, boolean described) throws Exception {
    if (value == null) return word('n', "", "");
    Class<?> type = value.getClass();
    String name = Type.of(type).name;
    int scalar = SCALARS.indexOf(name);
    if (scalar >= 0 && isStandard(type) && value.toString().length() <= MAX_TEXT) return word("iiiiffbcs".charAt(scalar), name, value.toString());
    boolean fits = depth <= MAX_DEPTH && --room > 0 && !(described && opened.containsKey(value));
    List<Object> parts = fits ? partsOf(value) : null;
    if (parts != null && parts.size() <= 2 * MAX_ITEMS) {
      if (type.isArray()) TYPES.put(name, type.getComponentType());
      String[] items = encodeEach(parts, depth, described);
      if (value instanceof Set && !(value instanceof SortedSet || value instanceof LinkedHashSet)) Arrays.sort(items);
      return word(value instanceof Map ? 'm' : 'l', name, "", items);
    }
    String number = described ? "" : String.valueOf(objects.size());
    if (!described) objects.add(value);
    return fits ? word('o', name, number, describe(value, parts, depth)) : word('o', name, number);
  }

  private String[] describe(Object value, List<Object> parts, int depth) throws Exception {
    if (parts != null || isStandard(value.getClass()) || value instanceof Enum) {
      return new String[] {word('s', "", ""), printed(parts == null ? value : parts)};
    }
    opened.put(value, value);
    List<Object> fields = new ArrayList<>();
    for (Field field : fieldsOf(value.getClass())) {
      // Other languages mark a field that may be a cache in this way.
      String mark = Modifier.isTransient(field.getModifiers()) ? "_" : "";
      if (!field.isSynthetic()) Collections.addAll(fields, mark + field.getName(), field.get(value));
    }
    // What a class inherits from the library's collections is in no field of its own.
    if (value instanceof AbstractCollection) Collections.addAll(fields, "items", new ArrayList<>((Collection<?>) value));
    if (value instanceof AbstractMap) Collections.addAll(fields, "entries", new LinkedHashMap<>((Map<?, ?>) value));
    List<String> items = new ArrayList<>(Arrays.asList(encodeEach(fields, depth, true)));
    try {
      // How a result prints itself is what its users see, and is shorter than its fields.
      boolean prints = depth == RESULT_DEPTH && !isStandard(value.getClass().getMethod("toString").getDeclaringClass());
      if (prints) items.addAll(0, Arrays.asList(word('s', "", "toString()"), printed(value)));
    } catch (RuntimeException e) {
      // Its fields will do.
    }
    return items.toArray(new String[0]);
  }

  private static String printed(Object value) {
    String text = IDENTITY.matcher(String.valueOf(value)).replaceAll("");
    return word('t', "", text.substring(0, Math.min(text.length(), MAX_TEXT)));
  }

  private Object decode(Iterator<String> words, boolean described) throws Exception {
    String first = words.next();
    String[] fields = first.substring(1).split("\\.");
    String type = unhex(fields[0]), text = unhex(fields[1]);
    char kind = first.charAt(0);
    List<Object> items = new ArrayList<>();
    for (int i = Integer.parseInt(fields[2]); i > 0; i--) items.add(decode(words, described || kind == 'o'));
    if (described || kind == 'n') return null;
    if (kind == 'o') return copied(objects.get(Integer.parseInt(text)));
    if (kind == 'l' || kind == 'm') return collected(type, TYPES.get(type), items);
    if (kind == 's') return text;
    return kind == 'c' ? (Object) text.charAt(0) : Class.forName("java.lang." + type).getMethod("valueOf", String.class).invoke(null, text);
  }

  private static Object collected(String type, Class<?> component, List<Object> items) throws Exception {
    if (component != null) {
      Object array = Array.newInstance(component, items.size());
      for (int i = 0; i < items.size(); i++) Array.set(array, i, items.get(i));
      return array;
    }
    String concrete = type.equals("List") || type.isEmpty() ? "ArrayList" : type.length() == 3 ? "LinkedHash" + type : type;
    return filled(Class.forName("java.util." + concrete).getConstructor().newInstance(), items);
  }

  private static Object filled(Object collection, List<Object> items) {
    if (collection instanceof Collection) ((Collection<Object>) collection).addAll(items);
    for (int i = 0; collection instanceof Map && i < items.size(); i += 2) ((Map<Object, Object>) collection).put(items.get(i), items.get(i + 1));
    return collection;
  }

  /** What cannot be copied is shared with the test. */
  private Object copied(Object value) {
    if (value == null || value instanceof Enum || copies.size() > 5000) return value;
    if (copies.containsKey(value)) return copies.get(value);
    try {
      copies.put(value, value);
      copies.put(value, copyOf(value));
    } catch (Exception e) {
      copies.put(value, value);
    }
    return copies.get(value);
  }

  private Object copyOf(Object value) throws Exception {
    Class<?> type = value.getClass(), root = type;
    List<Object> parts = partsOf(value);
    if (parts != null) {
      for (int i = 0; i < parts.size(); i++) parts.set(i, copied(parts.get(i)));
      if (type.isArray()) return collected("", type.getComponentType(), parts);
      return value instanceof SortedMap || value instanceof SortedSet ? value : filled(type.getConstructor().newInstance(), parts);
    }
    if (value instanceof StringBuilder) return new StringBuilder((StringBuilder) value);
    if (value instanceof StringBuffer) return new StringBuffer((StringBuffer) value);
    // Such as a Calendar, which the call may change.
    if (value instanceof Cloneable && isStandard(type)) return type.getMethod("clone").invoke(value);
    while (!isStandard(root)) root = root.getSuperclass();
    if (root != Object.class || type == root) return value;
    Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
    unsafe.setAccessible(true);
    Object copy = unsafe.getType().getMethod("allocateInstance", Class.class).invoke(unsafe.get(null), type);
    copies.put(value, copy);
    for (Field field : fieldsOf(type)) field.set(copy, copied(field.get(value)));
    return copy;
  }
}
