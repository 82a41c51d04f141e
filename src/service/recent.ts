const MOST = 1000;

/** A map that forgets its oldest entry once it is full. */
export class Recent<Value> extends Map<string, Value> {
  override set(key: string, value: Value): this {
    const [oldest] = this.keys();
    if (oldest !== undefined && this.size >= MOST) this.delete(oldest);
    return super.set(key, value);
  }
}
