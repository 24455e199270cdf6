export interface MeasurementUnit {
  /** Identifies the unit regardless of spelling. */
  key: string;
  dimension: string;
  /** Multiples of the dimension's base unit. Data sizes have a decimal and a binary factor; currencies have none. */
  factors: number[];
}

/** One line per dimension, then each unit's factors and spellings. Spellings after `|` require a preceding number. */
const UNIT_TABLE = `time; .001 milliseconds millis|msec 毫秒 ミリ秒; 1 seconds secs sekunden secondes segundos секунд|sec second 秒; 60 minutes minute mins minuten minutos минут|min 分钟 分間 分; 3600 hours hour hrs stunden heures horas|h hr 小时 時間; 86400 days|d day tage jours días 天 日間; 604800 weeks|week; 2592000,2628000 months|month; 31536000 years|year yr yrs
data; .125 bits|bit; 1 bytes|byte b B; 1e3,1024 kilobytes kb kib|; 1e6,1048576 megabytes mb mib|; 1e9,1073741824 gigabytes gb gib|; 1e12,1099511627776 terabytes tb tib|; 125 kilobits|Kb
length; 1 meters|meter metre 米; 1e3 kilometers km|公里; .0254 inches|inch; .3048 feet|ft foot; .9144 yards|yd yard; 1609.344 miles|mi mile
mass; 1e-6 micrograms|mcg; 1e3 kilograms kg|kilos 公斤; 1e6 tonnes tons|ton tonne; 28.3495 ounces|oz ounce; 453.592 lbs|lb
volume; 3.78541 gallons|gal gallon
speed; 1 kph|km/h; 1.609344 mph|
screen; pixels|px pixel; |em; |rem; |pt; |vh; |vw; |dp
temperature; celsius|°c ℃; fahrenheit|°f ℉; kelvin|
money; dollars usd|$ dollar 美元; euros eur|€ euro; gbp|£; yen jpy|¥ 円; rupees inr|₹; cents|cent ¢
clock; |am; |pm
share; percent|% ％ pct prozent`;
/** The units that take a metric prefix: the dimension, the factor, the name, and the symbols. */
const METRIC_UNITS = `time 1 second s,length 1 meter m,length 1 metre,mass 1 gram g,volume 1 liter L l,volume 1 litre,power 1 watt W,
energy 3600 watthour Wh,energy 1 joule J,current 1 ampere A,charge 1 amphour Ah,voltage 1 volt V,resistance 1 ohm Ω,
frequency 1 hertz Hz,amount 1 mole mol,pressure 1 pascal Pa,data 1 byte B,data .125 bit b bit,rate 1 bps bps,rate 8 Bps Bps`;
const METRIC_PREFIXES =
  '1,1e-9 nano n,1e-6 micro µ μ u,.001 milli m,.01 centi c,.1 deci d,1e3 kilo k,1e6 mega M,1e9 giga G,1e12 tera T,1e15 peta P';

const splitTable = (table: string): string[][] => table.split(/,\n?/).map((entry) => entry.split(' '));
const spellings = new Map<string, { unit: MeasurementUnit; isStandalone: boolean }>();

function addUnit(dimension: string, factors: number[], standaloneNames: string[], suffixNames: string[]): void {
  const names = [...standaloneNames, ...suffixNames];
  const key = `(${dimension} ${factors[0]?.toPrecision(6) ?? names[0]})`;
  const unit = spellings.getOrInsert(key, { unit: { key, dimension, factors }, isStandalone: false }).unit;
  for (const name of names) spellings.getOrInsert(name, { unit, isStandalone: standaloneNames.includes(name) });
}

for (const [dimension = '', ...entries] of UNIT_TABLE.split('\n').map((line) => line.split('; '))) {
  for (const entry of entries) {
    const factors = /^[\d.][\d.,e-]*/.exec(entry)?.[0] ?? '';
    const [standaloneNames = [], suffixNames = []] = entry
      .slice(factors.length)
      .split('|')
      .map((names) => names.split(' ').filter(Boolean));
    addUnit(dimension, factors ? factors.split(',').map(Number) : [], standaloneNames, suffixNames);
  }
}
for (const [dimension = '', factor, name, ...symbols] of splitTable(METRIC_UNITS)) {
  for (const [scale, prefix = '', ...letters] of splitTable(METRIC_PREFIXES)) {
    if (Number(scale) < 1 && (dimension === 'data' || dimension === 'rate')) continue;
    const prefixedSymbols = prefix ? letters.flatMap((letter) => symbols.map((symbol) => letter + symbol)) : symbols;
    const names = [`${prefix}${name}s`, ...(prefix && [prefix + name])];
    addUnit(dimension, [Number(factor) * Number(scale)], names, [prefix + name, ...prefixedSymbols]);
  }
}
// Case distinguishes mW from MW and Mb from MB, but these have one meaning in any case.
for (const symbol of ['kHz', 'MHz', 'GHz', 'kbps', 'Mbps', 'Gbps', 'kW', 'kWh'])
  spellings.set(symbol.toLowerCase(), { unit: parseUnit(symbol, true) as MeasurementUnit, isStandalone: true });

/** @param isAfterNumber Short spellings such as `s` and `m` are units only after a number. */
export function parseUnit(spelling: string, isAfterNumber: boolean): MeasurementUnit | undefined {
  const entry = spellings.get(spelling) ?? spellings.get(spelling.toLowerCase());
  return entry && (isAfterNumber || entry.isStandalone) ? entry.unit : undefined;
}

/** Returns every possible result of converting `value`, or an empty array if the units are incompatible. */
export function convertUnit(value: number, fromUnit: MeasurementUnit, toUnit: MeasurementUnit): number[] {
  if (fromUnit.dimension !== toUnit.dimension) return [];
  if (fromUnit === toUnit) return [value];
  const conversion = fromUnit.key + toUnit.key;
  if (/celsius.*fahrenheit/.test(conversion)) return [value * 1.8 + 32];
  if (/fahrenheit.*celsius/.test(conversion)) return [(value - 32) / 1.8];
  if (/dollars.*cents|euros.*cents/.test(conversion)) return [value * 100];
  if (/cents.*(?:dollars|euros)/.test(conversion)) return [value / 100];
  return fromUnit.factors.flatMap((fromFactor) => toUnit.factors.map((toFactor) => (value * fromFactor) / toFactor));
}
