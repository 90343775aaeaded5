// Work of several kinds, in functions that are too large or too recursive to be inlined.
function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

function mergeSort(list) {
  if (list.length < 2) return list;
  const left = mergeSort(list.slice(0, list.length >> 1));
  const right = mergeSort(list.slice(list.length >> 1));
  let [i, j] = [0, 0];
  for (let at = 0; at < list.length; at++)
    list[at] =
      j >= right.length || (i < left.length && left[i] < right[j]) ? left[i++] : right[j++];
  return list;
}

function sieve(count) {
  const isComposite = new Uint8Array(count);
  for (let i = 2; i * i < count; i++) for (let j = i * i; j < count; j += i) isComposite[j] = 1;
  return isComposite.length;
}

function integrate(steps) {
  let sum = 0;
  for (let i = 0; i < steps; i++) sum += Math.sqrt(1 - (i / steps) ** 2) / (steps + i);
  return sum;
}

const numbers = Array.from({ length: 1e5 }, (_, i) => (i * 7919) % 10007);
let total = 0;
for (let round = 0; round < 20; round++)
  total += fib(33) + mergeSort(numbers.slice())[0] + sieve(1e6) + integrate(1e6);
console.log(total);
