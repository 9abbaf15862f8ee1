needs: npm
files:
  package.json: '{"name": "lib", "type": "module", "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "3.2.4", "vite": "6.3.5"}}'
  .gitignore: node_modules
  src/lib.ts: "@source"
  test/old.test.ts: "import { test, expect } from 'vitest';\nimport * as lib from '../src/lib';\n@old"
  test/new.test.ts: "import { test, expect } from 'vitest';\nimport * as lib from '../src/lib';\n@new"
test: "test('@name', () => { @body; });\n"
fixes:
  - shows: crash ^slug\(.*, undefined\)
    base: |
      export function slug(text: string, glue?: string): string { return text.split(' ').join(glue ?? '-'); }
    wrong: |
      export function slug(text: string, glue?: string): string { return text.split(' ').join(glue!.trim()); }
    right: |
      export function slug(text: string, glue?: string): string { return text.split(' ').join(glue?.trim() ?? '-'); }
    old: expect(lib.slug('a b', '_')).toBe('a_b')
    new: expect(lib.slug('a b', ' _ ')).toBe('a_b')
  - shows: mutates ^newest\(\[
    base: "export const newest = <T,>(items: T[], n: number): T[] => items.slice(0, n);"
    wrong: "export const newest = <T,>(items: T[], n: number): T[] => items.reverse().slice(0, n);"
    right: "export const newest = <T,>(items: T[], n: number): T[] => [...items].reverse().slice(0, n);"
    old: expect(lib.newest(['a'], 1)).toEqual(['a'])
    new: expect(lib.newest(['a', 'b'], 1)).toEqual(['b'])
  - shows: crash ^owner\(.*\[\]
    base: |
      export function owner(team: { name: string; members: { login: string }[] }): string { return team.name; }
    wrong: |
      export function owner(team: { name: string; members: { login: string }[] }): string { return team.members[0].login; }
    right: |
      export function owner(team: { name: string; members: { login: string }[] }): string { return team.members[0]?.login ?? team.name; }
    old: "expect(lib.owner({ name: 'bo', members: [{ login: 'bo' }] })).toBe('bo')"
    new: "expect(lib.owner({ name: 'ops', members: [{ login: 'bo' }] })).toBe('bo')"
  - shows: value ^unique\(\[
    base: |
      export function unique(ids: number[]): number[] { return ids.filter((id, i) => id !== ids[i - 1]); }
    wrong: |
      export function unique(ids: number[]): number[] { return [...new Set(ids)].sort(); }
    right: |
      export function unique(ids: number[]): number[] { return [...new Set(ids)]; }
    old: expect(lib.unique([1, 1, 2])).toEqual([1, 2])
    new: expect(lib.unique([1, 2, 1])).toEqual([1, 2])
  - shows: removed ^pad$
    base: |
      export function pad(text: string, width = 2): string { return text.padEnd(width); }
    wrong: |
      export function pad(text: string, width: number): string { return text.padStart(width); }
    right: |
      export function pad(text: string, width = 2): string { return text.padStart(width); }
    old: expect(lib.pad('ab', 2)).toBe('ab')
    new: expect(lib.pad('a', 2)).toBe(' a')
