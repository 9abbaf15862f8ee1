needs: mvn
files:
  pom.xml: |
    <project>
    <modelVersion>4.0.0</modelVersion><groupId>lib</groupId><artifactId>lib</artifactId><version>1</version>
    <properties><maven.compiler.release>11</maven.compiler.release></properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
    <build><plugins>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version></plugin>
    </plugins></build>
    </project>
  .gitignore: target
  src/main/java/lib/Lib.java: "package lib;\n\nimport java.util.*;\n\npublic class Lib {\n@source}\n"
  src/test/java/lib/OldTest.java: "package lib;\n\nimport static org.junit.Assert.*;\n\npublic class OldTest {\n@old}\n"
  src/test/java/lib/NewTest.java: "package lib;\n\nimport static org.junit.Assert.*;\n\npublic class NewTest {\n@new}\n"
test: "  @org.junit.Test\n  public void @name() {\n    @body;\n  }\n"
fixes:
  - shows: crash ^Lib.capital\(""\)
    base: public static String capital(String word) { return word.toUpperCase(); }
    wrong: public static String capital(String word) { return word.substring(0, 1).toUpperCase() + word.substring(1); }
    right: "public static String capital(String word) { return word.isEmpty() ? word : word.substring(0, 1).toUpperCase() + word.substring(1); }"
    old: assertEquals("A", Lib.capital("a"))
    new: assertEquals("Dune", Lib.capital("dune"))
  - shows: mutates ^Lib.median\(new int\[\]
    base: public static int median(int[] values) { return values[values.length / 2]; }
    wrong: public static int median(int[] values) { Arrays.sort(values); return values[values.length / 2]; }
    right: public static int median(int[] values) { int[] copy = values.clone(); Arrays.sort(copy); return copy[copy.length / 2]; }
    old: assertEquals(2, Lib.median(new int[] {1, 2, 3}))
    new: assertEquals(2, Lib.median(new int[] {3, 1, 2}))
  - shows: crash ^Lib.join\(.*, null\)
    base: 'public static String join(List<String> words, String glue) { return String.join(glue == null ? "" : glue, words); }'
    wrong: public static String join(List<String> words, String glue) { return String.join(glue.trim(), words); }
    right: 'public static String join(List<String> words, String glue) { return String.join(glue == null ? "" : glue.trim(), words); }'
    old: assertEquals("a-b", Lib.join(java.util.List.of("a", "b"), "-"))
    new: assertEquals("a-b", Lib.join(java.util.List.of("a", "b"), " - "))
  - shows: same-crash ^Lib.domain\(
    base: public static String domain(String address) { return address.split("@")[1]; }
    wrong: 'public static String domain(String address) { return address.contains("@") ? address.split("@")[1] : ""; }'
    right: |
      public static String domain(String address) { return address.contains("@") ? address.substring(address.indexOf('@') + 1) : ""; }
    old: assertEquals("b", Lib.domain("a@b"))
    new: assertEquals("", Lib.domain("a"))
  - shows: crash ^Bill\[cents=\d+\]\.each\(0\)
    base: |
      public static class Bill {
        private final int cents;
        public Bill(int cents) { this.cents = cents; }
        public int each(int people) { return people == 0 ? 0 : cents / people; }
      }
    wrong: |
      public static class Bill {
        private final int cents;
        public Bill(int cents) { this.cents = cents; }
        public int each(int people) { return (cents + people - 1) / people; }
      }
    right: |
      public static class Bill {
        private final int cents;
        public Bill(int cents) { this.cents = cents; }
        public int each(int people) { return people == 0 ? 0 : (cents + people - 1) / people; }
      }
    old: assertEquals(5, new Lib.Bill(10).each(2))
    new: assertEquals(4, new Lib.Bill(10).each(3))
  - shows: 'crash ^Share\[.*people=0\]\.part\(\)'
    base: |
      public static class Share {
        private final int cents, people;
        public Share(int cents, int people) { this.cents = cents; this.people = people; }
        public int part() { return cents / Math.max(1, people); }
      }
    wrong: |
      public static class Share {
        private final int cents, people;
        public Share(int cents, int people) { this.cents = cents; this.people = people; }
        public int part() { return (cents + people - 1) / people; }
      }
    right: |
      public static class Share {
        private final int cents, people;
        public Share(int cents, int people) { this.cents = cents; this.people = people; }
        public int part() { return (cents + Math.max(1, people) - 1) / Math.max(1, people); }
      }
    old: 'assertEquals(5, new Lib.Share(10, 2).part())'
    new: 'assertEquals(4, new Lib.Share(10, 3).part())'
  - shows: crash ^new Tag\(""\)
    base: public static class Tag { public final String name; public Tag(String name) { super(); this.name = name; } }
    wrong: "public static class Tag { public final String name; public Tag(String name) { super(); this.name = name.charAt(0) == '#' ? name.substring(1) : name; } }"
    right: 'public static class Tag { public final String name; public Tag(String name) { super(); this.name = name.replaceFirst("^#", ""); } }'
    old: assertEquals("a", new Lib.Tag("a").name)
    new: assertEquals("a", new Lib.Tag("#a").name)
