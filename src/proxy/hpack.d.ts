/** The part of hpack.js that tfwire uses. The package has no types of its own. */
declare module "hpack.js" {
  interface Decompressor {
    write(block: Buffer): void;
    /** Decodes what was written, and throws if it is malformed. */
    execute(): void;
    read(): { name: string; value: string } | null;
    updateTableSize(bytes: number): void;
  }

  const hpack: { decompressor: { create(options: { table: { maxSize: number } }): Decompressor } };
  export default hpack;
}
